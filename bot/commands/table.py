"""The one table of commands, which chat, the terminal and the console share.

Each is carried out by the function of its name in the module that its entry names. The table imports none
of them, so that `sayso --help` is quick.
"""

from typing import Literal, NamedTuple


class Entry(NamedTuple):
    name: str
    usage: str
    who: Literal["everyone", "users", "owners"]  # everyone: users, and approvers who are not admitted
    module: str
    help: str
    aloud: bool = False  # in a group, others may see the answer
    paged: Literal["", "alone", "last"] = ""  # it lists, and takes `page N`: alone, or after its other words

    @property
    def synopsis(self) -> str:
        return f"{self.name} {self.usage}".strip()


GROUPS = {
    "Everyday": [
        Entry("help", "", "everyone", "basics", "What I can do, and these commands", aloud=True),
        Entry("stop", "[TASK]", "users", "basics", "Stop what is running here, or one task", aloud=True),
        Entry("new", "", "users", "basics", "Start this conversation afresh", aloud=True),
        Entry(
            "status",
            "",
            "everyone",
            "basics",
            "What is running, and each platform's health",
            aloud=True,
            paged="alone",
        ),
        Entry(
            "memory",
            "[PAGE|correct ID TEXT|forget ID|forget all]",
            "users",
            "memory",
            "Saved facts",
            paged="alone",
        ),
        Entry("link", "[CODE|remove]", "users", "memory", "Share your memory with your account elsewhere"),
        Entry(
            "schedules", "[pause|resume|delete ID]", "users", "schedules", "Reminders and jobs", paged="alone"
        ),
        Entry("timezone", "[NAME]", "users", "schedules", "Show or set your time zone", aloud=True),
    ],
    "Cards": [
        Entry(
            "pending", "[CARD]", "everyone", "cards", "Cards that wait for you, or one in full", paged="alone"
        ),
        Entry("approve", "CARD [task|hour]", "everyone", "cards", "Approve a card", aloud=True),
        Entry("deny", "CARD [REASON]", "everyone", "cards", "Deny a card", aloud=True),
        Entry("edit", "CARD JSON", "everyone", "cards", "Change a card's arguments", aloud=True),
        Entry("answer", "CARD TEXT", "everyone", "cards", "Answer a question", aloud=True),
        Entry("ran", "CARD", "everyone", "cards", "Confirm that a cut-off call did run", aloud=True),
        Entry(
            "grants", "", "everyone", "cards", "Tools that are allowed for a task or an hour", paged="alone"
        ),
        Entry("revoke", "GRANT|all", "everyone", "cards", "End a grant", aloud=True),
    ],
    "For owners": [
        Entry("tasks", "[COUNT]", "owners", "oversight", "Open and recent tasks", paged="alone"),
        Entry("trace", "TASK [content]", "owners", "trace", "One task, step by step", paged="last"),
        Entry(
            "cost", "[day|person|model|tool|task] [DAYS]", "owners", "money", "What was spent", paged="last"
        ),
        Entry(
            "budget", "[task|person|daily DOLLARS|reset] [today]", "owners", "money", "Show or change a cap"
        ),
        Entry("pause", "", "owners", "oversight", "Take no further step anywhere", aloud=True),
        Entry("resume", "", "owners", "oversight", "Go on after a pause", aloud=True),
        Entry("model", "[NAME]", "owners", "oversight", "Show or switch the model here", aloud=True),
        Entry(
            "policy",
            "check [TOOL [JSON]] [OPTIONS]",
            "owners",
            "policy",
            "Try the policy on a call",
            paged="last",
        ),
        Entry(
            "undelivered",
            "[retry|drop ID]",
            "owners",
            "oversight",
            "Messages that a platform refused",
            paged="alone",
        ),
        Entry(
            "damage", "[clear]", "owners", "oversight", "Stored records that could not be read", paged="alone"
        ),
        Entry(
            "allow",
            "[PERSON|CHANNEL|here]",
            "owners",
            "admission",
            "Admit someone, or list who is",
            paged="alone",
        ),
        Entry("block", "PERSON|CHANNEL|here", "owners", "admission", "Shut out a person or a channel"),
        Entry("erase", "PERSON [confirm]", "owners", "erase", "Erase what is stored about a person"),
    ],
}
TABLE = {entry.name: entry for group in GROUPS.values() for entry in group}
