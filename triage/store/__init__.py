"""Tables, migrations, queries and the job queue."""
