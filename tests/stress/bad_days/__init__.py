"""What a site's passing faults do to jobs, on a file system that fails on demand."""
