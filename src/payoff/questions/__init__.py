"""One public function a module. Each reads, calls and presents, and imports its heavy parts when called."""
