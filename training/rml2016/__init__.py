"""A replica of RML2016.10a from GNU Radio flowgraphs, with the original's defects."""
