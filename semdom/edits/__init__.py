"""The kinds of edit: where the default attack and hardening get their changes."""
