"""What can be attacked, behind one small protocol."""
