"""What a checklist is: its types, its limits, the rules that it obeys, and edits. No Django."""
