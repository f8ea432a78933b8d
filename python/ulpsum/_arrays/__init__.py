"""Each kind of array that ulpsum reads, behind the one interface of library.py."""
