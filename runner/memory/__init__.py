"""What is remembered beyond a conversation's window, whose it is, and how it is found."""
