from django.apps import AppConfig


class RiskConfig(AppConfig):
    name = "finaudit.risk"

    def ready(self) -> None:
        from finaudit.portfolios.signals import data_changed, import_finished
        from finaudit.risk.governance.pruning import pruned_models
        from finaudit.risk.services import follow_answers, follow_data
        from finaudit.trail.stored_files import register_removed

        data_changed.connect(follow_data)
        import_finished.connect(follow_answers)
        register_removed(pruned_models)
