"""Rows and directions, and the checked facts about them that every linear method uses."""
