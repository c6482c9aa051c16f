"""The presenter, the window and the terminal. They draw a view and return intents."""
