"""What every backend must do. No test here may ask which backend it has."""
