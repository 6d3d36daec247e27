"""The papers' building blocks, as plain torch modules."""
