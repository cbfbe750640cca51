"""What whoever runs the site does. A site manager acts from its pages; `None` in their place is a command."""
