"""The one table of commands, which chat, the terminal and the console share.

Each is carried out by the function of its name in the module that its entry names. The table imports none
of them, so that `sayso --help` is quick.
"""

from typing import Literal, NamedTuple


class Entry(NamedTuple):
    name: str
    usage: str
    who: Literal["everyone", "approvers", "owners"]
    module: str
    help: str
    confidential: bool = True  # in a group, the answer goes to the sender alone


TABLE = {
    entry.name: entry
    for entry in [
        Entry("help", "", "everyone", "basics", "What I can do, and these commands", False),
        Entry("stop", "[TASK]", "everyone", "basics", "Stop what is running here, or one task", False),
        Entry("new", "", "everyone", "basics", "Start this conversation afresh", False),
        Entry("status", "", "everyone", "basics", "What is running here, and each platform's health", False),
        Entry(
            "memory",
            "[PAGE|correct ID TEXT|forget ID|forget all]",
            "everyone",
            "memory",
            "What is remembered about you",
        ),
        Entry("link", "[CODE|remove]", "everyone", "memory", "Share your memory with your account elsewhere"),
        Entry(
            "schedules", "[pause|resume|delete ID]", "everyone", "schedules", "Reminders and scheduled jobs"
        ),
        Entry("timezone", "[NAME]", "everyone", "schedules", "Show or set your time zone", False),
        Entry("pending", "[CARD]", "approvers", "cards", "Cards that wait for you, or one in full"),
        Entry("approve", "CARD [task|hour]", "approvers", "cards", "Approve a card", False),
        Entry("deny", "CARD [REASON]", "approvers", "cards", "Deny a card", False),
        Entry("edit", "CARD JSON", "approvers", "cards", "Change a card's arguments", False),
        Entry("answer", "CARD TEXT", "everyone", "cards", "Answer a question", False),
        Entry("ran", "CARD", "approvers", "cards", "Confirm that a cut-off call did run", False),
        Entry("grants", "", "everyone", "cards", "Tools that are allowed for a task or an hour"),
        Entry("revoke", "GRANT|all", "everyone", "cards", "End a grant", False),
        Entry("tasks", "[COUNT]", "owners", "oversight", "Open and recent tasks"),
        Entry("trace", "TASK [content]", "owners", "trace", "One task, step by step"),
        Entry("cost", "[day|person|model|tool|task] [DAYS]", "owners", "money", "What was spent"),
        Entry("budget", "[task|person|daily DOLLARS|reset]", "owners", "money", "Show or change a cap"),
        Entry("pause", "", "owners", "oversight", "Take no further step anywhere", False),
        Entry("resume", "", "owners", "oversight", "Go on after a pause", False),
        Entry("model", "[NAME]", "owners", "oversight", "Show or switch this conversation's model", False),
        Entry(
            "policy",
            "check [TOOL [JSON]] [OPTIONS]",
            "owners",
            "policy",
            "Try the policy on a call, or on past ones",
        ),
        Entry("undelivered", "[retry|drop ID]", "owners", "oversight", "Messages that a platform refused"),
        Entry("allow", "[PERSON|CHANNEL|here]", "owners", "admission", "Admit someone, or list who is"),
        Entry("block", "PERSON|CHANNEL|here", "owners", "admission", "Shut out a person or a channel"),
        Entry("erase", "PERSON [confirm]", "owners", "erase", "Erase what is stored about a person"),
    ]
}

# What the audit log records beside decisions on cards, which the journal has: these, when given arguments.
CHANGES = ("revoke", "budget", "model", "undelivered", "allow", "block", "erase", "schedules", "stop")
SWITCHES = ("pause", "resume")  # and these always
