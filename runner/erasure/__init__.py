"""Taking words out of the record: one person's on request, and everyone's with age."""
