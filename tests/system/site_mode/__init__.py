"""Site mode, with real Unix accounts, a throw-away CA and a token issuer on loopback."""
