"""Study 2 (Aho, Roads and Love): system alignment in paired-associate learning."""
