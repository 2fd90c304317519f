"""What each section of a report says. Every figure comes from a command's answer."""
