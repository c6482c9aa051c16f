"""Scripts that rebuild what the project ships ready-made."""
