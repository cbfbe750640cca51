"""The number checks: calculators that redo a paper’s arithmetic."""
