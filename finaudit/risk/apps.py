from django.apps import AppConfig


class RiskConfig(AppConfig):
    name = "finaudit.risk"

    def ready(self) -> None:
        from finaudit.portfolios.signals import data_changed
        from finaudit.risk.governance.pruning import pruned_models
        from finaudit.risk.services import follow_data
        from finaudit.trail.stored_files import register_removed

        data_changed.connect(follow_data)
        register_removed(pruned_models)
