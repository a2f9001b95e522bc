"""The manual, which is installed as `likeline.manual` so that Help can show it offline."""
