"""Facts and earlier conversation: keeping, finding and removing them."""
