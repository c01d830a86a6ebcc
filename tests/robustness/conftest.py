from hypothesis import HealthCheck, settings

# Every run tries the same examples. `--hypothesis-profile thorough` tries many more, and new ones each time.
COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("seeded", max_examples=60, derandomize=True, **COMMON)
settings.register_profile("thorough", max_examples=1500, derandomize=False, **COMMON)
if settings.get_current_profile_name() != "thorough":
    settings.load_profile("seeded")
