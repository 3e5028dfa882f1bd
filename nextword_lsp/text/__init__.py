"""What a word is: tokens, letter case, and which spans of markup are prose."""
