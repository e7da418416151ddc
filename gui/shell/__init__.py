"""Everything around the tabs: menus, toolbar, banners, status bar, opening files and settings."""
