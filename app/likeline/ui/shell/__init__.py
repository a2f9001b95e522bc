"""The application, its window and its menus."""
