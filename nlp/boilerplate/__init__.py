"""Tell a page's main text from its menus, notices and footers."""
