from django.apps import AppConfig


class EcolinkSiteConfig(AppConfig):
    name = "ecolink_site"
    verbose_name = "Ecolink"
