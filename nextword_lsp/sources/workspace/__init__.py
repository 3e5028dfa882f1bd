"""The writer's files as a source of words."""
