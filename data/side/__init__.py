"""Side files: the tables that go with a dataset, whose columns have roles and whose rows are joined by id."""
