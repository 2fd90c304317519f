"""The model store, the files of a model, and copies in a shared folder or object store."""
