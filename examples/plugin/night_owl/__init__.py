from dayloom.plugin import Command, Plugin

PLUGIN = Plugin(
    name="night-owl",
    summary="Predicts a late night on the phone.",
    service="night_owl.v1.NightOwlService",
    protocol="night_owl.night_owl_pb2",
    servicer="night_owl.service:NightOwl",
    trainer="night_owl.training:NightOwlTrainer",
    commands={"night-owl": Command("night_owl.commands:night_owl", "Predict a late night.")},
)
