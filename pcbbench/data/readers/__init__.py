"""Users' labelled folders, in the forms that labelling tools write."""
