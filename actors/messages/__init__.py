"""What each role can be asked, so that no role imports another in order to talk to it."""
