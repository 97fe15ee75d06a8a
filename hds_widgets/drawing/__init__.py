"""What a picture is made of, its colours, and how matplotlib draws it."""
