"""The routes under /api. They are public: add to them, and rename nothing."""
