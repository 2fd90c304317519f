"""What is usual for a person, from their own earlier days."""
