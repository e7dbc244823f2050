"""What any part may use: errors, checked parameters, users' files, progress, and the machine's limits."""
