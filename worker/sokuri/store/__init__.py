"""What Sokuri keeps in Redis: model checkpoints and conversation windows."""
