from django.apps import AppConfig


class DshBridgeConfig(AppConfig):
    name = "dsh_bridge"
    verbose_name = "DSH"
