"""`python -m bench.dutrey DATA`: print the paper's tables, on our corpora, as JSON."""

from bench.dutrey import measure
from bench.reporting import print_measures

print_measures("bench.dutrey", measure)
