from django.urls import path

from workbench.review import api, pages

page_routes = [
    path("projects/<str:project>/review/", pages.review, name="review"),
    path("projects/<str:project>/review/next/", pages.more_cases, name="more-cases"),
    path("projects/<str:project>/rulings-against-me/", pages.against_me, name="rulings-against-me"),
    path("projects/<str:project>/review/unusable/", pages.unusable, name="unusable"),
    path("queries/<int:query>/labels/", pages.labels, name="labels"),
]

api_routes = [
    path("projects/<str:project>/disputes/", api.Disputes.as_view(), name="disputes"),
    path("projects/<str:project>/disputes/next/", api.NextDisputes.as_view(), name="next-disputes"),
    path("disputes/<int:dispute>/votes/", api.DisputeVotes.as_view(), name="dispute-votes"),
    path("disputes/<int:dispute>/resolve/", api.Resolve.as_view(), name="resolve"),
    path("queries/<int:query>/rulings/", api.Rulings.as_view(), name="rulings"),
    path("queries/<int:query>/rulings/<int:item>/withdraw/", api.Withdraw.as_view(), name="withdraw-ruling"),
    path("rulings/<int:ruling>/undo/", api.Undo.as_view(), name="undo-ruling"),
    path("projects/<str:project>/rulings-against-me/", api.RulingsAgainstMe.as_view(), name="rulings-against-me"),
    path("queries/<int:query>/guideline-examples/", api.GuidelineExamples.as_view(), name="guideline-examples"),
    path("queries/<int:query>/guideline-examples/<int:item>/remove/", api.RemoveExample.as_view(), name="take-off"),
    path("queries/<int:query>/flags/", api.NewFlag.as_view(), name="flag"),
    path("projects/<str:project>/flags/", api.Flags.as_view(), name="flags"),
    path("projects/<str:project>/my-flags/", api.MyFlags.as_view(), name="my-flags"),
    path("projects/<str:project>/unusable/", api.Unusable.as_view(), name="unusable"),
    path("items/<int:item>/restore/", api.Restore.as_view(), name="restore"),
]
