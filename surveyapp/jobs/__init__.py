"""The record of background work. Any action may queue a job; `worker` runs them."""
