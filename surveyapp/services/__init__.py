"""Outside services. Every request that the product makes goes through `client.Client`."""
