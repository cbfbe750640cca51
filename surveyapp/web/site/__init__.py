"""The pages of a site manager. They show no paper and no verdict."""
