"""What leaves the window as files: exports, and tokenizers saved as they are or with new tokens."""
