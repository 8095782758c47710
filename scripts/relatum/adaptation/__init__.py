"""Study 1 (Barak and Loewenstein): how networks adapt to a reversed relation."""
