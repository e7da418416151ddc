"""Everything around the tabs: menus, toolbar, banners, status bar and opening files."""
