"""Run the design that a study calls for, and give its account."""

from payoff.learning.executors import local_executor
from payoff.methods.causal.effects.adjustment import adjust
from payoff.methods.causal.effects.discontinuity import discontinuity
from payoff.methods.causal.effects.instrument import instrumented
from payoff.methods.causal.effects.study import Study
from payoff.questions.cause.effect_presenting.account import Account
from payoff.questions.cause.effect_presenting.adjustment import adjustment_account
from payoff.questions.cause.effect_presenting.discontinuity import discontinuity_account
from payoff.questions.cause.effect_presenting.instrument import instrument_account


def account_of(study: Study) -> Account:
    with local_executor() as executor:
        if study.design == "adjustment":
            return adjustment_account(study, adjust(study, executor))
        if study.design == "differences":
            # The only design that loads SciPy's sparse matrices.
            from payoff.methods.causal.effects.differences import differences
            from payoff.questions.cause.effect_presenting.differences import differences_account

            return differences_account(study, differences(study))
        if study.design == "instrument":
            return instrument_account(study, instrumented(study))
        return discontinuity_account(study, discontinuity(study))
