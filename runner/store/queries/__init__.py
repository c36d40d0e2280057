"""Every query by name, a module for each subject. Values are $1, $2 and so on, which both databases take."""
