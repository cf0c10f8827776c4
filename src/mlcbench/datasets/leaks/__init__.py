"""What would make the scores on a user's file too good, or ruin them. It is judged by content alone."""
