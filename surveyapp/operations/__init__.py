"""What an operator does to a whole instance: backup, restore, integrity and upgrades."""
