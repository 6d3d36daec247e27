"""The public datasets: where they are, and how to verify and read them."""
