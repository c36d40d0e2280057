"""What may run, and who says so: the policy, the guard, cards, decisions and the budget."""
